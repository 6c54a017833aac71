import { buckets } from "./storage";

buckets("example-access-logs");
