import { privateBucket } from "@acme/storage";

privateBucket("shop-uploads");
