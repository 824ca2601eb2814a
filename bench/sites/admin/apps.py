# pyright: basic
from django.apps import AppConfig


class Store(AppConfig):
    name = __name__.rpartition(".")[0]
    label = "store"
    verbose_name = "Store"
