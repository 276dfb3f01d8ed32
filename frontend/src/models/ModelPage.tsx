import { Badge, Button, Text } from "@mantine/core";
import { useParams } from "react-router";
import { api } from "../api/client";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { StudyPage } from "../studies/InStudy";
import { useStudy } from "../studies/studies";
import { Discard, TestEverywhere } from "./ModelButtons";
import { ModelCard } from "./ModelCard";
import { about, testOf, useAction, useModels, usePromotions, type Model } from "./models";
import { Promote } from "./Promote";
import { Report } from "./Report";

function Page({ model, models }: { model: Model; models: Model[] }) {
  const study = useStudy();
  const { activeAt } = usePromotions();
  const action = useAction();
  const actions = (
    <>
      <Discard model={model} />
      {model.confined_to.length === 0 && (
        <Button variant="default" component="a" href={`/api/models/${model.id}/file`}>
          Export
        </Button>
      )}
      <Button variant="default" component="a" href={`/api/studies/${study.id}/models/report.csv`}>
        CSV
      </Button>
      <Button variant="default" onClick={() => print()}>
        Print
      </Button>
      <TestEverywhere model={model} />
      <Button
        disabled={model.is_discarded}
        onClick={() =>
          action.mutate(() => api.POST("/api/models/{model_id}/screenings", { ...about(model), body: {} }))
        }
      >
        Screen the study's slides
      </Button>
    </>
  );
  return (
    <StudyPage title={`Model ${model.id}${model.is_discarded ? " (discarded)" : ""}`} actions={actions}>
      <CurrentJobs />
      <Section title="Model card">
        <ModelCard model={model} models={models} />
      </Section>
      {study.centers.map((center) => {
        const evaluation = testOf(model, center);
        const status = (
          <>
            {model.fits[center.slug] !== "labels" && <Badge color="orange">Not calibrated for this center</Badge>}
            {activeAt(center) === model.id ? (
              <Badge color="teal">Active</Badge>
            ) : (
              !model.is_discarded && <Promote model={model} center={center} button={{ variant: "light", size: "xs" }} />
            )}
          </>
        );
        return (
          <Section key={center.id} title={`At ${center.name}`} actions={status}>
            {evaluation ? (
              <Report evaluation={evaluation} />
            ) : (
              <Text size="sm">
                Not tested here yet. “Test at every center” scores it on test patients with approved outlines.
              </Text>
            )}
          </Section>
        );
      })}
    </StudyPage>
  );
}

export function ModelPage() {
  const id = Number(useParams().modelId);
  return (
    <Loaded query={useModels()} frame={(waiting) => <StudyPage title={`Model ${id}`}>{waiting}</StudyPage>}>
      {(models) => {
        const model = models.find((each) => each.id === id);
        return model ? (
          <Page key={id} model={model} models={models} />
        ) : (
          <StudyPage title="Model">
            <Empty title="This study has no such model" />
          </StudyPage>
        );
      }}
    </Loaded>
  );
}
