from storage import buckets

buckets("example-logs")
