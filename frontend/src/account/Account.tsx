import { Button, PasswordInput, Table } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { refresh } from "../api/queryClient";
import { CodeInput, SetUpFields } from "../session/SecondFactor";
import { usePerson, useSession } from "../session/session";
import { FormButton } from "../shared/Form";
import { Section } from "../shared/Section";
import { Page } from "../shell/Page";
import { Tokens } from "./Tokens";

const PLAIN = { variant: "default", size: "xs" };

export function Account() {
  const person = usePerson();
  const provider = useSession().data?.providers.find(({ id }) => id === person.center);
  const link = useMutation({
    mutationFn: async () => location.assign((await answer(api.POST("/api/account/provider"))).path),
  });
  const password = person.has_password && (
    <FormButton
      title="Change your password"
      submitLabel="Change it"
      button={PLAIN}
      onSubmit={async ({ text }) => {
        if (text("new") !== text("repeated")) throw new Error("The two new passwords differ.");
        await api.PUT("/api/account/password", { body: { present: text("present"), new: text("new") } });
        notifications.show({ message: "Your password is changed, and you are signed out everywhere else." });
      }}
    >
      <PasswordInput name="present" label="Present password" autoComplete="current-password" required data-autofocus />
      <PasswordInput
        name="new"
        label="New password"
        description="At least 10 characters."
        autoComplete="new-password"
        required
      />
      <PasswordInput name="repeated" label="Repeat it" autoComplete="new-password" required />
    </FormButton>
  );
  const secondFactor = (
    <FormButton
      title={person.has_second_factor ? "Remove the second factor" : "Set up a second factor"}
      submitLabel={person.has_second_factor ? "Remove it" : "Turn it on"}
      button={PLAIN}
      onSubmit={async ({ text }) => {
        const body = { code: text("code") };
        await (person.has_second_factor
          ? api.POST("/api/account/second-factor/remove", { body })
          : api.POST("/api/session/code", { body }));
        void refresh("session");
      }}
    >
      {person.has_second_factor ? <CodeInput /> : <SetUpFields />}
    </FormButton>
  );
  const rows = [
    ["Username", person.username, ""],
    ["Password", person.has_password ? "Set" : "None", password],
    ["Second factor", person.has_second_factor ? "On: signing in asks for a code" : "Off", secondFactor],
  ];
  if (provider)
    rows.push([
      `Your account at ${provider.name}`,
      person.is_linked ? "Linked" : "Not linked",
      <Button {...PLAIN} onClick={() => link.mutate()}>
        Link it{person.is_linked && " again"}
      </Button>,
    ]);
  return (
    <Page title="Your account">
      <Section title="Signing in">
        <Table maw={800} data={{ body: rows }} />
      </Section>
      <Tokens />
    </Page>
  );
}
