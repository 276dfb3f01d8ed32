import { Button, Group, NativeSelect, NumberInput, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import type { Center } from "../models/models";
import { PersonFields } from "../people/Fields";
import { InvitationLink } from "../people/InvitationLink";
import { usePerson } from "../session/session";
import { FormButton } from "../shared/Form";
import { count } from "../shared/format";
import { ROLES } from "../studies/Members";
import { inStudy, useStudy } from "../studies/studies";

const PLAIN = { variant: "default" };

function Invite({ center, onInvited }: { center: Center; onInvited: (name: string, path: string) => void }) {
  const study = useStudy();
  return (
    <FormButton
      title="Invite a person"
      submitLabel="Invite"
      button={PLAIN}
      onSubmit={async ({ text }) => {
        const person = await answer(
          api.POST("/api/people", {
            body: { username: text("username"), name: text("name"), email: text("email"), center: center.id },
          }),
        );
        await api.POST("/api/studies/{study_id}/members", {
          ...inStudy(study),
          body: { username: person.username, role: text("role") as Schema<"Role"> },
        });
        const { path } = await answer(
          api.POST("/api/people/{person_id}/link", { params: { path: { person_id: person.id } } }),
        );
        onInvited(person.display_name, path);
        await refresh("onboarding", "members");
      }}
    >
      <PersonFields />
      <NativeSelect name="role" label="Role" data={ROLES} />
    </FormButton>
  );
}

/** A center's people, slides and test patients. */
export function Arrival({ center, state }: { center: Center; state: Schema<"Onboarding"> }) {
  const study = useStudy();
  const [invited, setInvited] = useState<{ name: string; path: string }>();
  const isSiteAdmin = usePerson().is_site_admin;
  const suggested = Math.max(
    1,
    Math.min(state.drawable_patients, Math.round(state.patients / 4) - state.test_patients),
  );
  return (
    <Stack gap="xs">
      <Text size="sm">
        {center.name} has {count(state.members, "member")} and {count(state.slides, "slide")} of{" "}
        {count(state.patients, "patient")}, of whom {state.test_patients} are kept for testing.
        {state.unusable_slides > 0 &&
          ` ${count(state.unusable_slides, "slide")} cannot be used until they have a patient and a scale.`}
      </Text>
      {invited && <InvitationLink {...invited} />}
      <Group gap="xs">
        {isSiteAdmin ? (
          <Invite center={center} onInvited={(name, path) => setInvited({ name, path })} />
        ) : (
          <Button {...PLAIN} component={Link} to="../settings">
            Add members
          </Button>
        )}
        <Button {...PLAIN} component={Link} to={`../add-slides?center=${center.id}`}>
          Add slides
        </Button>
        <FormButton
          title="Draw test patients"
          submitLabel="Draw at random"
          button={{ variant: state.test_patients ? "default" : "filled", disabled: state.drawable_patients === 0 }}
          onSubmit={async ({ text }) => {
            const params = { path: { study_id: study.id, center_id: center.id } };
            await api.POST("/api/studies/{study_id}/centers/{center_id}/test-patients", {
              params,
              body: { count: Number(text("count")) },
            });
            await refresh("onboarding");
          }}
        >
          <Text size="sm">
            Test patients show how good a model really is. They never train one, in any study, and are annotated without
            its help. Draw them first, since a patient whom a model has seen cannot be one. This cannot be undone.
          </Text>
          <NumberInput
            name="count"
            label={`How many of ${state.drawable_patients}`}
            description="About a quarter of the patients."
            defaultValue={suggested}
            min={1}
            max={state.drawable_patients}
            allowDecimal={false}
            required
          />
        </FormButton>
      </Group>
    </Stack>
  );
}
