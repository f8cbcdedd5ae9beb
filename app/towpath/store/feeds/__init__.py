"""SQL for subscriptions, their folders and their schedules."""
