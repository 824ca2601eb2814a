# pyright: basic, reportArgumentType=false
from django.db import models


class Named(models.Model):
    name = models.CharField(max_length=100)

    class Meta:
        abstract = True
        ordering = ("name",)

    def __str__(self) -> str:
        return str(self.name)


class Publisher(Named):
    city = models.CharField(max_length=100)
    website = models.URLField(blank=True)


class Author(Named):
    born = models.DateField(null=True, blank=True)
    biography = models.TextField(blank=True)


class Genre(Named):
    pass


class Customer(Named):
    email = models.EmailField(unique=True)
    city = models.CharField(max_length=100, blank=True)
    newsletter = models.BooleanField(default=False)


class Book(models.Model):
    title = models.CharField(max_length=200)
    author = models.ForeignKey(Author, models.PROTECT)
    publisher = models.ForeignKey(Publisher, models.PROTECT)
    genres = models.ManyToManyField(Genre, blank=True)
    published = models.DateField()
    price = models.DecimalField(max_digits=7, decimal_places=2)
    stock = models.PositiveIntegerField(default=0)
    in_print = models.BooleanField(default=True)

    class Meta:
        ordering = ("title",)

    def __str__(self) -> str:
        return str(self.title)


class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    placed = models.DateField()
    status = models.CharField(
        max_length=10, choices=[(name, name.title()) for name in ("new", "paid", "shipped", "refunded")], default="new"
    )
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Order {self.pk}"


class OrderLine(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    book = models.ForeignKey(Book, models.PROTECT)
    quantity = models.PositiveIntegerField(default=1)

    def __str__(self) -> str:
        return f"{self.quantity} x {self.book}"
