from storage import buckets

buckets("example-access-logs")
