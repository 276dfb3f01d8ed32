import { Anchor, Autocomplete, Button, NativeSelect, Table, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { Link } from "react-router";
import { api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { usePeople } from "../people/centers";
import { usePerson } from "../session/session";
import { FormButton } from "../shared/Form";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { inStudy, useMembers, useStudy } from "./studies";

type Role = Schema<"Role">;

export const ROLES: { value: Role; label: string }[] = [
  { value: "annotator", label: "Annotator: draws outlines" },
  { value: "reviewer", label: "Reviewer: also approves them" },
  { value: "admin", label: "Admin: also trains and screens" },
];

export function Members() {
  const study = useStudy();
  const members = useMembers(study);
  const { is_site_admin, is_center_admin } = usePerson();
  const managesPeople = Boolean(is_site_admin || is_center_admin);
  const outsiders = usePeople(managesPeople).data?.filter(
    ({ username }) => !members.data?.some((member) => member.username === username),
  );
  async function setRole(body: Schema<"RoleChangeRequest">) {
    await api.POST("/api/studies/{study_id}/members", { ...inStudy(study), body });
    await refresh("members", "studies");
  }
  const change = useMutation({ mutationFn: setRole });
  const add = (
    <FormButton
      title="Add a member"
      submitLabel="Add"
      button={{ variant: "default" }}
      onSubmit={({ text }) => setRole({ username: text("username"), role: text("role") as Role })}
    >
      <Autocomplete
        name="username"
        label="Username"
        description="They will see every slide of the study."
        data={outsiders?.map(({ username }) => username)}
        autoComplete="off"
        required
        data-autofocus
      />
      {managesPeople && (
        <Text size="sm">
          Someone with no account yet is first added under{" "}
          <Anchor component={Link} to="/people" underline="always">
            Centers and people
          </Anchor>
          .
        </Text>
      )}
      <NativeSelect name="role" label="Role" data={ROLES} />
    </FormButton>
  );
  return (
    <Section title="Members" actions={add}>
      <Loaded query={members}>
        {(rows) =>
          rows.length === 0 ? (
            <Text size="sm">Only site admins see this study. Add the people who will annotate and review.</Text>
          ) : (
            <Table>
              <Table.Tbody>
                {rows.map(({ username, name, center, role }) => (
                  <Table.Tr key={username}>
                    <Table.Td fw={600}>{name}</Table.Td>
                    <Table.Td>{username}</Table.Td>
                    <Table.Td>{center}</Table.Td>
                    <Table.Td w={290}>
                      <NativeSelect
                        aria-label={`Role of ${name}`}
                        data={ROLES}
                        value={role}
                        onChange={(event) => change.mutate({ username, role: event.target.value as Role })}
                      />
                    </Table.Td>
                    <Table.Td w={110}>
                      <Button variant="subtle" color="red" onClick={() => change.mutate({ username, role: null })}>
                        Remove
                      </Button>
                    </Table.Td>
                  </Table.Tr>
                ))}
              </Table.Tbody>
            </Table>
          )
        }
      </Loaded>
    </Section>
  );
}
