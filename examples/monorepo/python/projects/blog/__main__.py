from storage import private_bucket

private_bucket("blog-uploads")
