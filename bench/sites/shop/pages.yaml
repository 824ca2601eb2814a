/:
  title: Tarn Outfitters
  text: ["Light gear for long walks. This shop is made up, and sells nothing."]
  links: [/tents, /sleeping, /stoves]
/tents:
  title: Tents
  text: [Three-season shelters that pitch in five minutes.]
  links: [/tents/ridge, /tents/dome]
/tents/ridge:
  title: Ridge tent
  text: [A tent for two that weighs 1.9 kg.]
  price: 240
/tents/dome:
  title: Dome tent
  text: [A tent for four that weighs 3.4 kg.]
  price: 310
/sleeping:
  title: Sleeping gear
  text: [Bags and mats for cold nights.]
  links: [/sleeping/down-bag]
/sleeping/down-bag:
  title: Down sleeping bag
  text: [Comfortable down to minus 7 degrees. It weighs 850 g.]
  price: 180
/stoves:
  title: Stoves
  text: [Burners for one pot.]
  links: [/stoves/pocket]
/stoves/pocket:
  title: Pocket stove
  text: [It boils a litre of water in four minutes and weighs 73 g.]
  price: 45
/delivery:
  title: Delivery
  text:
    - Parcels leave our warehouse on the next working day.
    - Standard delivery costs $6 and takes three to five days. It is free for orders over $200.
/help:
  title: Customer care
  text: ["Help with orders, returns, refunds and repairs."]
  links: [/help/returns, /help/repairs, /help/contact]
/help/returns:
  title: Return policy
  text:
    - You have 45 days to send back anything that you no longer want, tents included, for a full refund.
    - The refund goes to the card that you paid with, within a week of the parcel's arrival.
/help/repairs:
  title: Repairs and warranty
  text: ["Poles, zips and seams are repaired free of charge for five years."]
/help/contact:
  title: Contact
  text: ["The workshop answers the phone from 9:00 to 17:00, Monday to Friday."]
