"""The job that keeps each open issue's likely fixes stored."""
