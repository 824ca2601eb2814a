"""Five real applications, run on loopback with seeded data, and the tasks that are set in them."""
