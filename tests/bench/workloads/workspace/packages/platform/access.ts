import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

export interface Grant {
  actions: string[];
  resource: pulumi.Input<string>;
}

/** A role that an AWS service assumes, with one inline policy. */
export function serviceRole(name: string, service: string, grants: Grant[], parent: pulumi.Resource): aws.iam.Role {
  const assumeRolePolicy = aws.iam.assumeRolePolicyForPrincipal({ Service: `${service}.amazonaws.com` });
  const role = new aws.iam.Role(name, { assumeRolePolicy }, { parent });
  const statements = grants.map(({ actions, resource }) => ({ Effect: "Allow", Action: actions, Resource: resource }));
  const policy = pulumi.jsonStringify({ Version: "2012-10-17", Statement: statements });
  new aws.iam.RolePolicy(name, { role: role.id, policy }, { parent: role });
  return role;
}
