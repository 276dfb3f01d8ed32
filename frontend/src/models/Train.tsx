import { Checkbox, Group, NativeSelect, NumberInput, Text } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { refresh } from "../api/queryClient";
import { FormButton } from "../shared/Form";
import { inStudy, useStudy } from "../studies/studies";
import { isSegmenter } from "./models";
import { Shortfall, useNeeds } from "./Readiness";
import { settingsIn, TrainingSettings } from "./TrainingSettings";

function Centers() {
  const { centers } = useStudy();
  const [chosen, setChosen] = useState(centers.map(({ slug }) => slug));
  const { forTraining } = useNeeds(centers.flatMap(({ id, slug }) => (chosen.includes(slug) ? id : [])));
  return (
    <>
      <Checkbox.Group value={chosen} onChange={setChosen}>
        <Group>
          {centers.map(({ slug, name }) => (
            <Checkbox key={slug} name="centers" value={slug} label={name} />
          ))}
        </Group>
      </Checkbox.Group>
      <Shortfall forTraining={forTraining} />
    </>
  );
}

export function Train({ isCrossValidation = false }) {
  const study = useStudy();
  const recipes = [
    { value: "default", label: "Standard" },
    {
      value: "published",
      label: `As published by ${isSegmenter(study.protocol) ? "van den Hork" : "Peyret"} et al., for comparison`,
    },
    { value: "tiny", label: "Tiny: a quick trial, too weak for real tissue" },
  ];
  return (
    <FormButton
      title={isCrossValidation ? "Cross-validate" : "Train a model"}
      submitLabel={isCrossValidation ? "Start" : "Start training"}
      onSubmit={async (fields) => {
        const { text, all } = fields;
        if (all("centers").length === 0) throw new Error("Choose at least one center.");
        const body = { centers: all("centers"), recipe: text("recipe"), ...settingsIn(fields, study) };
        const folds = { folds: Number(text("folds")), with_hard_negatives: !!text("with_hard_negatives") };
        await (isCrossValidation
          ? api.POST("/api/studies/{study_id}/models/cross-validations", {
              ...inStudy(study),
              body: { ...body, ...folds },
            })
          : api.POST("/api/studies/{study_id}/models", { ...inStudy(study), body }));
        await refresh("jobs");
      }}
    >
      <Text size="sm">Only approved outlines train, and never those of test patients. Learn from:</Text>
      <Centers />
      <NativeSelect name="recipe" label="Recipe" data={recipes} />
      {isCrossValidation && (
        <>
          <NumberInput
            name="folds"
            label="Folds"
            description="Each is a whole training, within the time limit."
            defaultValue={5}
            min={2}
            max={20}
            allowDecimal={false}
          />
          <Checkbox name="with_hard_negatives" label="Also try a round of hard negatives in each, accepted unseen" />
        </>
      )}
      <TrainingSettings />
    </FormButton>
  );
}
