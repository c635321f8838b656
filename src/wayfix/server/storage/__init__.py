"""The database: its tables, migrations and backups, and the rows that several jobs share."""
