import { buckets } from "./storage";

buckets("example-logs");
