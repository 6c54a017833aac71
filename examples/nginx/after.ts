import { Nginx } from "./deployment";

new Nginx(3);
