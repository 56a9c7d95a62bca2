"""Hold a service's assumptions about its machine against its runtime contract."""
