"""What people have made, in a file that restores to either database. docs/guide/backup.md describes the format."""
