import { Nginx } from "./deployment";

new Nginx(1);
