import { privateBucket } from "@acme/storage";

privateBucket("blog-uploads");
