# pyright: basic, reportAttributeAccessIssue=false
"""Made-up records, the same in every process."""

import itertools
import random
from datetime import date, timedelta
from decimal import Decimal

from django.contrib.auth.models import Group, User

from . import PASSWORD, USERNAME
from .models import Author, Book, Customer, Genre, Order, OrderLine, Publisher

_GIVEN = ("Alma", "Bruno", "Chidi", "Dora", "Emil", "Farah", "Goran", "Hana")
_FAMILY = ("Ashdown", "Brandt", "Castell", "Dunmore", "Eklund", "Ferreira")
_CITIES = ("Leeds", "Porto", "Graz", "Lyon", "Turku")
_PUBLISHERS = ("Anchor Lane", "Blue Heron Press", "Copperfield House", "Driftwood Books")
_GENRES = ("Biography", "Cookery", "Crime", "History", "Poetry", "Science", "Travel")
_QUALITIES = ("Silent", "Winter", "Copper", "Hidden", "Last", "Northern", "Paper", "Salt")
_THINGS = ("Orchard", "Harbour", "Atlas", "Kitchen", "Bridge", "Letters", "Engine")


def seed() -> None:
    chance = random.Random(7)

    def day(first_year: int, years: int) -> date:
        return date(first_year, 1, 1) + timedelta(days=chance.randrange(365 * years))

    User.objects.create_superuser(USERNAME, "manager@example.com", PASSWORD)
    User.objects.create_user("clerk", "clerk@example.com", is_staff=True)
    Group.objects.create(name="Editors")
    names = [" ".join(pair) for pair in itertools.product(_GIVEN, _FAMILY)]
    titles = [f"The {quality} {thing}" for quality, thing in itertools.product(_QUALITIES, _THINGS)]
    chance.shuffle(names)
    chance.shuffle(titles)
    genres = [Genre.objects.create(name=name) for name in _GENRES]
    publishers = [Publisher.objects.create(name=name, city=chance.choice(_CITIES)) for name in _PUBLISHERS]
    authors = [Author.objects.create(name=name, born=day(1940, 50)) for name in names[:14]]
    customers = [
        Customer.objects.create(
            name=name,
            email=f"{name.lower().replace(' ', '.')}@example.com",
            city=chance.choice(_CITIES),
            newsletter=chance.random() < 0.4,
        )
        for name in names[14:]
    ]
    books = [
        Book.objects.create(
            title=title,
            author=chance.choice(authors),
            publisher=chance.choice(publishers),
            published=day(1995, 30),
            price=Decimal(chance.randrange(650, 4200, 5)) / 100,
            stock=chance.randrange(40),
            in_print=chance.random() < 0.85,
        )
        for title in titles
    ]
    for book in books:
        book.genres.set(chance.sample(genres, chance.randint(1, 2)))
    for _ in range(45):
        status = chance.choice(("new", "paid", "paid", "shipped", "shipped", "refunded"))
        order = Order.objects.create(customer=chance.choice(customers), placed=day(2025, 1), status=status)
        for book in chance.sample(books[:40], chance.randint(1, 3)):
            OrderLine.objects.create(order=order, book=book, quantity=chance.randint(1, 4))
