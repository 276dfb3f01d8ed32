import { Anchor, Button, Checkbox, FileButton, Group, Table, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { api, withFile } from "../api/client";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { useIsUnderWay } from "../jobs/jobs";
import { Empty } from "../shared/Empty";
import { moment } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { StudyPage } from "../studies/InStudy";
import { inStudy, useStudy } from "../studies/studies";
import { ScreenButton } from "../worklist/Screen";
import { Comparison } from "./Comparison";
import { useAction, useModels, usePromotions, type Center, type Model } from "./models";
import { Train } from "./Train";

function ActiveModels({ models }: { models: Model[] }) {
  const study = useStudy();
  const { promotions, activeAt } = usePromotions();
  const action = useAction();
  function row(center: Center) {
    const model = activeAt(center);
    const fitted = models.find(({ fits, is_discarded }) => fits[center.slug] === "labels" && !is_discarded);
    const history = promotions
      .filter((promotion) => promotion.center === center.id)
      .map(({ id, model, promoted_by, promoted_at, reason, rolled_back_at }) => (
        <Text key={id} size="xs" c="gray.7">
          Model {model} promoted{promoted_by && ` by ${promoted_by}`}, {moment(promoted_at)}
          {reason && `: “${reason}”`}
          {rolled_back_at && `; rolled back ${moment(rolled_back_at)}`}
        </Text>
      ));
    const rollBack = () =>
      api.POST("/api/studies/{study_id}/models/rollback", { ...inStudy(study), body: { center: center.slug } });
    return [
      center.name,
      model ? (
        <Anchor size="sm" component={Link} to={`${model}`}>
          Model {model}
        </Anchor>
      ) : (
        "None"
      ),
      history,
      <Group gap={4} justify="end" wrap="nowrap">
        {fitted && !model && (
          <Button size="compact-sm" variant="subtle" component={Link} to={`${fitted.id}`}>
            Test and promote model {fitted.id}
          </Button>
        )}
        {model && (
          <Button
            size="compact-sm"
            variant="subtle"
            onClick={() =>
              confirm(`Take back the promotion of model ${model} for ${center.name}?`) && action.mutate(rollBack)
            }
          >
            Roll back
          </Button>
        )}
        <Button size="compact-sm" variant="subtle" component={Link} to={`../onboarding?center=${center.id}`}>
          Calibrate
        </Button>
      </Group>,
    ];
  }
  const screen = (
    <ScreenButton variant="light" disabled={!study.centers.some(activeAt)} which={{}}>
      Screen with the active models
    </ScreenButton>
  );
  return (
    <Section title="Active models" actions={screen}>
      <Table data={{ body: study.centers.map(row) }} />
    </Section>
  );
}

export function Models() {
  const study = useStudy();
  const action = useAction();
  const isTraining = useIsUnderWay(study, "train");
  const [showsDiscarded, setShowsDiscarded] = useState(false);
  function bringIn(file: File | null) {
    if (file)
      action.mutate(() => api.POST("/api/studies/{study_id}/models/import", { ...inStudy(study), ...withFile(file) }));
  }
  const actions = (
    <>
      <FileButton onChange={bringIn} accept=".lamina">
        {(props) => (
          <Button variant="default" loading={action.isPending} {...props}>
            Import a model
          </Button>
        )}
      </FileButton>
      <Button variant="default" component={Link} to="../onboarding">
        Onboard a hospital
      </Button>
      <Button variant="default" component={Link} to="compare">
        Compare
      </Button>
      <Train />
    </>
  );
  const tableActions = (
    <>
      <Checkbox
        size="xs"
        label="Show discarded"
        checked={showsDiscarded}
        onChange={() => setShowsDiscarded(!showsDiscarded)}
      />
      <Button size="xs" variant="default" component="a" href={`/api/studies/${study.id}/models/report.csv`}>
        CSV
      </Button>
      <Button size="xs" variant="default" onClick={() => print()}>
        Print
      </Button>
    </>
  );
  return (
    <StudyPage title="Models" actions={actions}>
      <CurrentJobs />
      <Loaded query={useModels()}>
        {(models) =>
          models.length === 0 ? (
            <Empty title="No models yet">
              {isTraining
                ? "The first appears here when its training ends. You may leave this page meanwhile."
                : "Once lesions and healthy tissue are outlined and approved in a few patients, choose “Train a model”."}
            </Empty>
          ) : (
            <>
              <Section title="Every model at every center" actions={tableActions}>
                <Comparison models={models.filter(({ is_discarded }) => showsDiscarded || !is_discarded)} />
              </Section>
              <ActiveModels models={models} />
            </>
          )
        }
      </Loaded>
    </StudyPage>
  );
}
