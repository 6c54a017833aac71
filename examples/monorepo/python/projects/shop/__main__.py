from storage import private_bucket

private_bucket("shop-uploads")
