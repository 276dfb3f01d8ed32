import { Button, Checkbox, Menu, NativeSelect, Table, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { usePerson } from "../session/session";
import { FormButton } from "../shared/Form";
import { Section } from "../shared/Section";
import { centerOptions } from "./centers";
import { PersonFields } from "./Fields";
import { InvitationLink } from "./InvitationLink";

type Person = Schema<"Person">;

const about = (person: Person) => ({ params: { path: { person_id: person.id } } });

export function Accounts({ centers, people }: { centers: Schema<"Center">[]; people: Person[] }) {
  const { is_site_admin } = usePerson();
  const options = centerOptions(centers, is_site_admin ? "None" : undefined);
  const remove = useMutation({
    mutationFn: ([person, what]: [Person, "second-factor" | "tokens"]) =>
      api.DELETE(`/api/people/{person_id}/${what}`, about(person)),
    onSuccess: () => refresh("people").then(() => notifications.show({ message: "Done." })),
  });
  const invite = useMutation({
    mutationFn: async (person: Person) => (await answer(api.POST("/api/people/{person_id}/link", about(person)))).path,
  });
  const change = useMutation({
    mutationFn: ([person, body]: [Person, Schema<"PatchedPersonChangeRequest">]) =>
      api.PATCH("/api/people/{person_id}", { ...about(person), body }),
    onSuccess: () => refresh("people", "session"),
  });
  const add = (
    <FormButton
      title="Add a person"
      submitLabel="Add"
      button={{ variant: "default" }}
      onSubmit={async ({ text }) => {
        const body = {
          username: text("username"),
          name: text("name"),
          email: text("email"),
          center: Number(text("center")) || null,
        };
        invite.mutate(await answer(api.POST("/api/people", { body })));
        await refresh("people");
      }}
    >
      <PersonFields />
      <NativeSelect name="center" label="Center" description="They will see its patient numbers." data={options} />
    </FormButton>
  );
  return (
    <Section title="People" actions={add}>
      {invite.data && <InvitationLink name={invite.variables.display_name} path={invite.data} />}
      <Table
        data={{
          head: [
            "Name",
            "Username",
            "E-mail",
            "Center",
            "Center admin",
            "Site admin",
            "May sign in",
            "Second factor",
            "Actions",
          ],
          body: people.map((person) => [
            person.display_name,
            person.username,
            <TextInput
              aria-label={`E-mail of ${person.display_name}`}
              defaultValue={person.email}
              onBlur={({ target }) => target.value !== person.email && change.mutate([person, { email: target.value }])}
            />,
            <NativeSelect
              aria-label={`Center of ${person.display_name}`}
              data={options}
              value={person.center ?? ""}
              onChange={(event) => change.mutate([person, { center: Number(event.target.value) || null }])}
            />,
            <Checkbox
              aria-label={`${person.display_name} is an admin of their center`}
              disabled={!person.center}
              checked={person.is_center_admin}
              onChange={(event) => change.mutate([person, { is_center_admin: event.target.checked }])}
            />,
            <Checkbox
              disabled={!is_site_admin}
              aria-label={`${person.display_name} is a site admin`}
              checked={person.is_site_admin}
              onChange={(event) => change.mutate([person, { is_site_admin: event.target.checked }])}
            />,
            <Checkbox
              aria-label={`${person.display_name} may sign in`}
              checked={person.is_active}
              onChange={(event) => change.mutate([person, { is_active: event.target.checked }])}
            />,
            person.has_second_factor ? "On" : "Off",
            <Menu position="bottom-end">
              <Menu.Target>
                <Button variant="subtle" size="compact-sm" aria-label={`Access of ${person.display_name}`}>
                  Access ▾
                </Button>
              </Menu.Target>
              <Menu.Dropdown>
                <Menu.Item onClick={() => invite.mutate(person)}>
                  {person.has_password ? "Make a password link" : "Make an invitation link"}
                </Menu.Item>
                <Menu.Item
                  disabled={!person.has_second_factor}
                  onClick={() =>
                    confirm(`Are you sure that it is ${person.display_name} who asks?`) &&
                    remove.mutate([person, "second-factor"])
                  }
                >
                  Reset their second factor
                </Menu.Item>
                <Menu.Item onClick={() => remove.mutate([person, "tokens"])}>Revoke their API tokens</Menu.Item>
              </Menu.Dropdown>
            </Menu>,
          ]),
        }}
      />
    </Section>
  );
}
