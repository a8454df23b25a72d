"""What every REST route shares: bearer authentication, strict JSON, field reading, pages and one error shape."""
