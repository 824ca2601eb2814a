"""Looking behind a link without the browser."""
