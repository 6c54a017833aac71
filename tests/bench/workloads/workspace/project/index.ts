// An online shop, built from the components of the workspace's library.

import * as aws from "@pulumi/aws";
import { Database, Network, Service, Worker } from "@shop/platform";

const TEAMS = {
  catalog: ["products", "search", "reviews", "pricing"],
  checkout: ["cart", "orders", "payments", "coupons"],
  customers: ["accounts", "sessions", "support", "wishlists"],
  logistics: ["stock", "shipping", "returns", "suppliers"],
};

const network = new Network("shop", ["eu-west-1a", "eu-west-1b", "eu-west-1c"]);
const cluster = new aws.ecs.Cluster("shop", { settings: [{ name: "containerInsights", value: "enabled" }] });
const balancer = new aws.lb.LoadBalancer("shop", { subnets: network.publicSubnets, idleTimeout: 60 });
const listener = new aws.lb.Listener("shop", {
  loadBalancerArn: balancer.id,
  port: 443,
  defaultActions: [{ type: "fixed-response", fixedResponse: { contentType: "text/plain", statusCode: "404" } }],
});
const code = new aws.s3.Bucket("code");

export const queues: Record<string, unknown> = {};
let priority = 0;
for (const [team, services] of Object.entries(TEAMS)) {
  const database = new Database(team, network);
  const alerts = new aws.sns.Topic(`${team}-alerts`);
  const events = new aws.sns.Topic(`${team}-events`);
  for (const name of services) {
    new Service(name, { network, cluster, listener, alerts, database, priority: ++priority, maxTasks: 10 });
  }
  for (const job of ["audit", "export"]) {
    queues[`${team}-${job}`] = new Worker(`${team}-${job}`, events, code).queue.id;
  }
}
