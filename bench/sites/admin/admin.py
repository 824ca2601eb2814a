# pyright: basic
"""The admin's stock widgets: search, filters, paging, autocompletes, a two-list chooser, inlines and bulk actions."""

from django.contrib import admin

from .models import Author, Book, Customer, Genre, Order, OrderLine, Publisher

admin.site.site_header = admin.site.site_title = "Bookshop administration"
admin.site.register(Genre)
admin.site.register(Publisher, list_display=("name", "city", "website"))
admin.site.register(Author, list_display=("name", "born"), search_fields=("name",))
admin.site.register(
    Customer,
    list_display=("name", "email", "city", "newsletter"),
    list_filter=("newsletter", "city"),
    search_fields=("name", "email"),
    list_per_page=20,
)
admin.site.register(
    Book,
    list_display=("title", "author", "publisher", "published", "price", "stock", "in_print"),
    list_filter=("in_print", "publisher", "genres"),
    search_fields=("title", "author__name"),
    autocomplete_fields=("author",),
    filter_horizontal=("genres",),
    list_per_page=20,
)


class OrderLines(admin.TabularInline):
    model = OrderLine
    autocomplete_fields = ("book",)
    extra = 0


@admin.register(Order)
class Orders(admin.ModelAdmin):
    list_display = ("__str__", "customer", "placed", "status")
    list_filter = ("status",)
    search_fields = ("=id", "customer__name")
    autocomplete_fields = ("customer",)
    inlines = (OrderLines,)
    actions = ("mark_shipped",)
    list_per_page = 20

    @admin.action(description="Mark selected orders as shipped")
    def mark_shipped(self, request, queryset):
        self.message_user(request, f"{queryset.update(status='shipped')} orders were marked as shipped.")
