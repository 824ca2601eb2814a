"""The work to be done on the Streamlit dashboard."""

from dataclasses import dataclass

from ...records import Records
from ..job import Export, Job, Wanted, where


@dataclass
class Revenue(Job):
    kind = "revenue"
    region: str
    products: tuple[str, str]
    quarter: str

    @property
    def goal(self) -> str:
        products = " and ".join(self.products)
        return f"What was the revenue from {products} together in the {self.region} region in {self.quarter}?"

    def wanted(self, seeded: Records) -> Wanted:
        orders = where(seeded, "orders", region=self.region, quarter=self.quarter).values()
        return Wanted(figure=sum(order["amount"] for order in orders if order["product"] in self.products))


@dataclass
class Restock(Job):
    kind = "restock"
    region: str
    product: str
    quantity: int
    urgent: bool
    note: str

    @property
    def goal(self) -> str:
        return (
            f"Request {'an urgent' if self.urgent else 'a'} restock of {self.quantity} {self.product} "
            f"for the {self.region} region, with the note '{self.note}'."
        )

    def wanted(self, seeded: Records) -> Wanted:
        return Wanted(added=vars(self))


@dataclass
class ExportOrders(Job):
    kind = "export"
    region: str
    product: str

    @property
    def goal(self) -> str:
        return f"Download a CSV file of the orders for {self.product} in the {self.region} region."

    def wanted(self, seeded: Records) -> Wanted:
        orders = where(seeded, "orders", region=self.region, product=self.product)
        return Wanted(export=Export("id", [order["id"] for order in orders.values()]))


JOBS = (
    Revenue("West", ("Tents", "Stoves"), "Q3"),
    Revenue("North", ("Boots", "Lamps"), "Q2"),
    Restock("East", "Lamps", 120, urgent=True, note="For the spring fair"),
    Restock("South", "Packs", 45, urgent=False, note="Blue ones if possible"),
    ExportOrders("South", "Boots"),
    ExportOrders("East", "Stoves"),
)
