"""The Streamlit script. It is run by Streamlit's own Python, in the folder that holds app.db."""

import importlib
import sqlite3
import time
from contextlib import closing
from typing import Any

REGIONS = ("North", "South", "East", "West")
PRODUCTS = ("Tents", "Stoves", "Boots", "Packs", "Lamps")
QUARTERS = ("Q1", "Q2", "Q3", "Q4")
_QUERY_SECONDS = 1.2  # as a data warehouse would take


def draw(st: Any, pandas: Any, database: sqlite3.Connection) -> None:
    st.set_page_config("Sales desk", layout="wide")
    st.title("Sales desk")
    region = st.sidebar.selectbox("Region", ["All", *REGIONS])
    products = st.sidebar.multiselect("Products", PRODUCTS)
    quarter = st.sidebar.select_slider("Quarter", ["All", *QUARTERS])

    time.sleep(_QUERY_SECONDS)
    orders = pandas.read_sql("select * from orders", database)
    if region != "All":
        orders = orders[orders.region == region]
    if products:
        orders = orders[orders["product"].isin(products)]
    if quarter != "All":
        orders = orders[orders.quarter == quarter]

    left, right = st.columns(2)
    left.metric("Revenue", f"${orders.amount.sum():,}")
    right.metric("Orders", len(orders))
    chart, table, restock = st.tabs(["Chart", "Orders", "Restock"])
    chart.bar_chart(orders.groupby("product").amount.sum())
    table.dataframe(orders, hide_index=True)
    table.download_button("Download CSV", orders.to_csv(index=False), "orders.csv")
    with restock:
        _draw_restock(st, database, region)


def _draw_restock(st: Any, database: sqlite3.Connection, region: str) -> None:
    with st.form("restock"):
        st.caption(f"For the region chosen in the sidebar: {region}")
        product = st.selectbox("Product", PRODUCTS)
        quantity = st.number_input("Quantity", 1, 1000, 10)
        urgent = st.checkbox("Urgent")
        note = st.text_area("Note")
        if st.form_submit_button("Request restock"):
            request = (product, region, quantity, urgent, note.strip())
            database.execute("insert into restock values (null, ?, ?, ?, ?, ?)", request)
            st.success(f"Restock of {quantity} {product} requested for {region}")
    (stored,) = database.execute("select value from flags").fetchone()
    if st.toggle("Automatic reordering", bool(stored)) != stored:
        database.execute("update flags set value = not value")


if __name__ == "__main__":
    with closing(sqlite3.connect("app.db", timeout=60, isolation_level=None)) as shop:
        draw(importlib.import_module("streamlit"), importlib.import_module("pandas"), shop)  # not in sira's environment
