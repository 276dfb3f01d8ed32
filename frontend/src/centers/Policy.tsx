import { Checkbox, Code, NumberInput, PasswordInput, Text, TextInput } from "@mantine/core";
import { api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { usePerson } from "../session/session";
import { FormButton } from "../shared/Form";
import { Section } from "../shared/Section";

export function Policy({ center }: { center: Schema<"ManagedCenter"> }) {
  const { is_site_admin } = usePerson();
  async function save(changes: Partial<Schema<"ManagedCenterRequest">>) {
    await api.PUT("/api/centers/{center_id}", {
      params: { path: { center_id: center.id } },
      body: { name: center.name, ...changes },
    });
    await refresh("centers", "studies", "session", "audit");
  }
  const actions = (
    <>
      {is_site_admin && (
        <FormButton
          title="Hospital sign-in"
          submitLabel="Save"
          button={{ variant: "default" }}
          onSubmit={({ text }) =>
            save({
              oidc_issuer: text("issuer"),
              oidc_client_id: text("client"),
              oidc_secret: text("secret") || undefined,
            })
          }
        >
          <Text size="sm">
            Register Lamina at the center's OpenID Connect provider, with the redirect address{" "}
            <Code>{`${location.origin}/oidc/${center.slug}/login/callback/`}</Code>. People still need an account here.
          </Text>
          <TextInput
            name="issuer"
            label="Issuer"
            description="Leave it empty to turn this off."
            defaultValue={center.oidc_issuer}
          />
          <TextInput name="client" label="Client ID" defaultValue={center.oidc_client_id} />
          <PasswordInput
            name="secret"
            label="Client secret"
            placeholder={center.oidc_issuer && "Unchanged"}
            autoComplete="off"
          />
        </FormButton>
      )}
      <FormButton
        title="Change"
        submitLabel="Save"
        button={{ variant: "default" }}
        onSubmit={({ text }) =>
          save({ name: text("name"), idle_minutes: Number(text("idle")), requires_second_factor: !!text("requires") })
        }
      >
        <TextInput name="name" label="Name" defaultValue={center.name} required />
        <NumberInput
          name="idle"
          label="Sign people out after so many idle minutes"
          defaultValue={center.idle_minutes}
          min={5}
          max={720}
          allowDecimal={false}
        />
        <Checkbox
          name="requires"
          label="Require a second factor"
          description="Whoever has none is signed out, and sets one up at their next sign-in."
          defaultChecked={center.requires_second_factor}
        />
      </FormButton>
    </>
  );
  return (
    <Section title="Signing in" actions={actions}>
      <Text size="sm">
        A second factor is {center.requires_second_factor ? "required" : "optional"}. People are signed out after{" "}
        {center.idle_minutes} idle minutes.{" "}
        {center.oidc_issuer
          ? `They can sign in through ${center.oidc_issuer}.`
          : "A site admin can connect the hospital's own sign-in."}
      </Text>
    </Section>
  );
}
