"""Libraries and frameworks that take more than a row for a call: logic, and their settings."""
