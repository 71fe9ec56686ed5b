"""What people have made, in a file that restores to either database. docs/backup.md describes the format."""
