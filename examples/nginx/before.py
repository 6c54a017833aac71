from deployment import nginx

nginx(replicas=1)
