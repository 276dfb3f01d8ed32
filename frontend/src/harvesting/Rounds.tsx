import { Anchor, Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { Link } from "react-router";
import { api } from "../api/client";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { useIsUnderWay } from "../jobs/jobs";
import { about, useAction, useModels, useStory } from "../models/models";
import { rowOfModel, SideBySide } from "../models/SideBySide";
import { count } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { useStudy } from "../studies/studies";

/** An admin's part: harvesting and fine-tuning above the gallery, and what the last round brought below it. */
export function Rounds({ accepted, children }: { accepted: number; children: ReactNode }) {
  const [story, action] = [useStory(), useAction()];
  const [chosen, choose] = useState("");
  const query = useModels();
  const all = query.data;
  const study = useStudy();
  const [isHarvesting, isTuning] = [useIsUnderWay(study, "harvest"), useIsUnderWay(study, "fine_tune")];
  const models = all?.filter(({ is_discarded }) => !is_discarded);
  const model = models?.find(({ id }) => `${id}` === chosen) ?? models?.[0];
  if (!model)
    return (
      <Loaded query={query}>
        {() => (
          <>
            <Text size="sm">
              Hard negatives are a model's false alarms, from which it can learn.{" "}
              <Anchor size="sm" underline="always" component={Link} to="../models">
                Train a model first.
              </Anchor>
            </Text>
            {children}
          </>
        )}
      </Loaded>
    );
  const before = model.origin === "fine_tuned" && model.overall && all?.find(({ id }) => id === model.parent);
  return (
    <>
      <Section title="A round: harvest, judge, fine-tune">
        <Stack gap="xs">
          <Group gap="xs">
            <NativeSelect
              aria-label="Model"
              value={model.id}
              onChange={({ target }) => choose(target.value)}
              data={models?.map((each) => ({ value: `${each.id}`, label: `Model ${each.id}: ${story(each)}` }))}
            />
            <Button
              variant="light"
              loading={isHarvesting}
              onClick={() => action.mutate(() => api.POST("/api/models/{model_id}/harvests", about(model)))}
            >
              Harvest its false alarms
            </Button>
            <Button
              disabled={!accepted}
              loading={isTuning}
              onClick={() => {
                choose("");
                action.mutate(() => api.POST("/api/models/{model_id}/fine-tunings", { ...about(model), body: {} }));
              }}
            >
              Fine-tune it on {count(accepted, "false alarm")}
            </Button>
            {before && (
              <Anchor size="sm" href="#before-and-after">
                See before and after
              </Anchor>
            )}
          </Group>
          <Text size="xs" c="gray.7">
            Only training patients' slides that are approved as fully marked or as lesion-free are harvested.
          </Text>
          <CurrentJobs kinds={["harvest", "fine_tune", "evaluate"]} />
        </Stack>
      </Section>
      {children}
      {before && (
        <div id="before-and-after">
          <Section title="Before and after, on test patients">
            <SideBySide rows={[before, model].map((each) => rowOfModel(each, story(each)))} />
          </Section>
        </div>
      )}
    </>
  );
}
