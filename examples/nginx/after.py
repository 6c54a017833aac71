from deployment import nginx

nginx(replicas=3)
