import { NativeSelect, Stack } from "@mantine/core";
import { useSearchParams } from "react-router";
import { answer, api } from "../api/client";
import { refresh } from "../api/queryClient";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { useModels, usePromotions, useStory } from "../models/models";
import { centerOptions } from "../people/centers";
import { CenterFields } from "../people/Fields";
import { usePerson } from "../session/session";
import { Empty } from "../shared/Empty";
import { FormButton } from "../shared/Form";
import { Loaded } from "../shared/Loaded";
import { StudyPage } from "../studies/InStudy";
import { inStudy, useStudy } from "../studies/studies";
import { Steps } from "./Steps";

export function Onboarding() {
  const [study, person, story] = [useStudy(), usePerson(), useStory()];
  const [address, setAddress] = useSearchParams();
  const query = useModels();
  const { activeAt } = usePromotions();
  const models = query.data?.filter(({ is_discarded }) => !is_discarded) ?? [];
  const choose = (name: string, value: string) =>
    setAddress({ ...(name === "model" && { center: `${center?.id}` }), [name]: value }, { replace: true });
  const first = models.at(-1);
  const center =
    study.centers.find(({ id }) => `${id}` === address.get("center")) ??
    study.centers.findLast(({ slug }) => !first || !(slug in first.fits)) ??
    study.centers[0];
  const strangers = models.filter(({ fits }) => !(center && center.slug in fits));
  const model =
    models.find(({ id }) => `${id}` === address.get("model")) ??
    strangers.find(({ id }) => study.centers.some((each) => activeAt(each) === id)) ??
    strangers[0] ??
    models[0];
  const actions = (
    <>
      {center && (
        <NativeSelect
          aria-label="Center"
          data={centerOptions(study.centers)}
          value={center.id}
          onChange={({ target }) => choose("center", target.value)}
        />
      )}
      {model && (
        <NativeSelect
          aria-label="Model to start from"
          data={models.map((each) => ({ value: `${each.id}`, label: `From model ${each.id}: ${story(each)}` }))}
          value={model.id}
          onChange={({ target }) => choose("model", target.value)}
        />
      )}
      {person.is_site_admin && (
        <FormButton
          title="Add a center"
          submitLabel="Add"
          button={{ variant: "default" }}
          onSubmit={async ({ text }) => {
            const added = await answer(
              api.POST("/api/studies/{study_id}/centers", {
                ...inStudy(study),
                body: { name: text("name"), slug: text("slug") },
              }),
            );
            await refresh("studies", "centers");
            choose("center", `${added.id}`);
          }}
        >
          <CenterFields />
        </FormButton>
      )}
    </>
  );
  return (
    <StudyPage title="Onboard a hospital" actions={actions}>
      <Loaded query={query}>
        {() =>
          center ? (
            <Steps key={center.id} center={center} model={model} models={models} />
          ) : (
            <Empty title="The study has no center yet">A site admin adds one here.</Empty>
          )
        }
      </Loaded>
      <Stack gap={4} pos="sticky" bottom={8}>
        <CurrentJobs kinds={["survey", "adapt", "train", "evaluate"]} />
      </Stack>
    </StudyPage>
  );
}
