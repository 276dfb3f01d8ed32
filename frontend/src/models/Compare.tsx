import { Button, Checkbox, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, type Schema } from "../api/client";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { StudyPage } from "../studies/InStudy";
import { inStudy, useStudy } from "../studies/studies";
import { about, settingsOf, useAction, useModels, useStory, variantOf, type Model } from "./models";
import { rowOfModel, SideBySide, type Compared } from "./SideBySide";
import { Train } from "./Train";

const SHOWN_AT_FIRST = 5;

function useChoice<Item extends { id: number }>(items: Item[], nameOf: (item: Item) => string) {
  const [picked, setPicked] = useState<string[]>();
  const value = picked ?? items.slice(0, SHOWN_AT_FIRST).map(({ id }) => `${id}`);
  const oldestFirst = items.toReversed();
  const chooser = (
    <Checkbox.Group value={value} onChange={setPicked}>
      <Group gap="sm">
        {oldestFirst.map((item) => (
          <Checkbox key={item.id} value={`${item.id}`} label={nameOf(item)} />
        ))}
      </Group>
    </Checkbox.Group>
  );
  return [oldestFirst.filter(({ id }) => value.includes(`${id}`)), chooser] as const;
}

function OnTestPatients({ models }: { models: Model[] }) {
  const [{ centers }, story, action] = [useStudy(), useStory(), useAction()];
  const [place, setPlace] = useState("");
  const [chosen, chooser] = useChoice(models, ({ id }) => `Model ${id}`);
  const center = centers.find(({ slug }) => slug === place);
  const rows = chosen.map((model) => rowOfModel(model, `${story(model)}; ${settingsOf(model)}`, center));
  const test = () =>
    Promise.all(chosen.map((model) => api.POST("/api/models/{model_id}/evaluations", { ...about(model), body: {} })));
  const isUneven =
    new Set(
      rows.flatMap(({ performances }) => performances.map(({ slides }) => `${slides.positives} ${slides.negatives}`)),
    ).size > 1;
  const actions = (
    <>
      <NativeSelect
        size="xs"
        aria-label="Center"
        data={[
          { value: "", label: "All centers together" },
          ...centers.map(({ slug, name }) => ({ value: slug, label: name })),
        ]}
        onChange={({ target }) => setPlace(target.value)}
      />
      <Button size="xs" variant="default" disabled={!chosen.length} onClick={() => action.mutate(test)}>
        Test these models
      </Button>
    </>
  );
  return (
    <Section title="Models, on test patients" actions={actions}>
      <Stack gap="xs">
        {models.length === 0 ? <Text size="sm">There is no model yet.</Text> : chooser}
        {isUneven && (
          <Text size="sm" c="orange.9">
            These tests do not count the same slides as positive and negative. Test again, unless the models group
            labels differently.
          </Text>
        )}
        {rows.some(({ performances }) => performances.length) ? (
          <SideBySide rows={rows} />
        ) : (
          chosen.length > 0 && <Text size="sm">None of these is tested yet.</Text>
        )}
      </Stack>
    </Section>
  );
}

function CrossValidations({ runs }: { runs: Schema<"CrossValidation">[] }) {
  const [chosen, chooser] = useChoice(runs, ({ id }) => `Run ${id}`);
  const [showsFolds, setShowsFolds] = useState(false);
  const rows = chosen.flatMap(({ id, title, settings, groups, folds }): Compared[] => {
    const about = `${title.replace("Cross-validate on", "On")}; ${variantOf({ ...settings, groups })}`;
    const refined = folds.flatMap((fold) => fold.refined ?? []);
    const plain = { name: `Run ${id}`, about, performances: folds.map((fold) => fold.plain) };
    return refined.length
      ? [plain, { name: `Run ${id}, with hard negatives`, about: "", performances: refined }]
      : [plain];
  });
  const folds = rows.flatMap(({ name, performances }) =>
    performances.map((each, at) => ({ name: `${name}, fold ${at + 1}`, about: "", performances: [each] })),
  );
  return (
    <Section
      title="Cross-validations, as means over folds"
      actions={
        runs.length > 0 && (
          <Checkbox size="xs" label="Show each fold" checked={showsFolds} onChange={() => setShowsFolds(!showsFolds)} />
        )
      }
    >
      {runs.length === 0 ? (
        <Empty title="None yet">“Cross-validate” judges a recipe or setting without using up the test patients.</Empty>
      ) : (
        <Stack gap="xs">
          {chooser}
          <SideBySide rows={rows} details={showsFolds ? folds : []} />
        </Stack>
      )}
    </Section>
  );
}

export function Compare() {
  const study = useStudy();
  const runs = useQuery({
    queryKey: ["models", study.id, "cross-validations"],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/models/cross-validations", inStudy(study))),
  });
  const actions = (
    <>
      <Button variant="default" onClick={() => print()}>
        Print
      </Button>
      <Train isCrossValidation />
    </>
  );
  return (
    <StudyPage title="Compare" actions={actions}>
      <CurrentJobs kinds={["evaluate", "cross_validate"]} />
      <Loaded query={useModels()}>
        {(models) => <OnTestPatients models={models.filter(({ is_discarded }) => !is_discarded)} />}
      </Loaded>
      <Loaded query={runs}>{(found) => <CrossValidations runs={found} />}</Loaded>
    </StudyPage>
  );
}
