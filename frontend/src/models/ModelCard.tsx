import { Alert, Anchor, Button, Group, Modal, Stack, Table, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { answer, api } from "../api/client";
import { count, moment } from "../shared/format";
import { Pages } from "../shared/Pages";
import { LossPlot, Plot } from "../shared/Plot";
import { useStudy } from "../studies/studies";
import { about, figure, isExploratory, isSegmenter, settingsOf, useStory, type Model } from "./models";

const PAGE_SIZE = 15;

function Data({ model }: { model: Model }) {
  const [isOpen, { open, close }] = useDisclosure();
  const [page, setPage] = useState(1);
  const params = { ...about(model).params, query: { page, page_size: PAGE_SIZE } };
  const slides = useQuery({
    queryKey: ["model's slides", params],
    queryFn: () => answer(api.GET("/api/models/{model_id}/slides", { params })),
    placeholderData: keepPreviousData,
  }).data;
  if (!slides?.count) return "Not at this site";
  return (
    <>
      {count(slides.count, "slide")}{" "}
      <Button size="compact-xs" variant="subtle" onClick={open}>
        List them
      </Button>
      <Modal opened={isOpen} onClose={close} title={`What model ${model.id} learnt from`} size="lg">
        <Table
          mb="xs"
          verticalSpacing={3}
          data={{
            head: ["Slide", "Used for", "Outlines", "Every lesion marked"],
            body: slides.results.map(({ slide_name, use, outline_version_ids, was_exhaustive }) => [
              slide_name,
              use,
              <span title={`Versions ${outline_version_ids.join(", ")}`}>{outline_version_ids.length}</span>,
              was_exhaustive ? "Yes" : "No",
            ]),
          }}
        />
        <Pages size="sm" items={slides.count} aPage={PAGE_SIZE} value={page} onChange={setPage} />
      </Modal>
    </>
  );
}

export function LearningCurve({ card: { learning_curve: points } }: Model) {
  return (
    points.length > 1 && (
      <Plot
        title="Do more patients help?"
        x={{ label: "The center's patients learnt from", max: 2 * Math.ceil((points.at(-1)?.[0] ?? 1) / 2) }}
        y={{ label: "Patch AUC", max: 1 }}
        lines={[{ name: "Its validation patients; forest only", points }]}
      />
    )
  );
}

export function Caveats({ model }: { model: Model }) {
  const { is_single_reader, unreplayed_centers } = model.card;
  const caveats = [
    isExploratory(model) && "Exploratory: it learnt from too little to make calls, and gives heatmaps only.",
    model.learnt_from_withdrawn && "It learnt from slides that their center has since withdrawn.",
    model.confined_to.length > 0 &&
      `It learnt from ${model.confined_to.join(" and ")}, which does not allow its use elsewhere.`,
    is_single_reader && "Single reader: outlines that trained it were approved by their own author.",
    unreplayed_centers.length > 0 &&
      `It was calibrated without the data of ${unreplayed_centers.join(", ")}. Forgetting there is unmeasured, unless a test at that center shows it.`,
  ];
  return caveats.map(
    (caveat) =>
      caveat && (
        <Alert key={caveat} color="orange" p="xs">
          {caveat}
        </Alert>
      ),
  );
}

export function ModelCard({ model, models }: { model: Model; models: Model[] }) {
  const [study, story, { card }] = [useStudy(), useStory(), model];
  const lineageOf = (of?: Model): Model[] => (of ? [...lineageOf(models.find(({ id }) => id === of.parent)), of] : []);
  const unit = isSegmenter(card) ? "Cell" : "Patch";
  const facts = {
    Finds: `${model.finds.join(", ")}, in ${model.stains.join(" or ")}. For research, not for diagnosis.`,
    Lineage: lineageOf(model).map((each) => (
      <div key={each.id}>
        <Anchor size="sm" component={Link} to={`/studies/${study.id}/models/${each.id}`}>
          Model {each.id}
        </Anchor>
        : {story(each)}, {moment(each.created_at)}
      </div>
    )),
    Data: <Data model={model} />,
    Recipe: `${settingsOf(model)}, seed ${model.seed}, in ${card.cpu_precision} on a CPU. Slides are called on ${card.calls_by_ratio ? "their risk score" : "their strongest finding"}.`,
    "Hard negatives": card.hard_negatives
      ? `${card.hard_negatives}, of which ${card.unseen_hard_negatives} trained unseen by an expert`
      : "None",
  };
  return (
    <Group align="flex-start">
      <Stack gap="xs" flex="1 1 560px">
        <Caveats model={model} />
        <Table
          withRowBorders={false}
          verticalSpacing={3}
          data={{
            body: Object.entries(facts).map(([name, fact]) => [
              <Text size="sm" c="gray.7">
                {name}
              </Text>,
              fact,
            ]),
          }}
        />
        <Table
          verticalSpacing={3}
          data={{
            head: ["Center", `${unit} threshold`, "Slide threshold", "Validation"],
            body: Object.entries(card.centers).map(([slug, { patch_threshold, slide_threshold, validation }]) => [
              (slug in model.fits && study.centers.find((center) => center.slug === slug)?.name) ||
                `${slug} (elsewhere)`,
              patch_threshold.toFixed(2),
              slide_threshold?.toFixed(2) ?? "None, so no calls",
              validation
                ? `${unit} AUC ${figure(validation.patches.auc)} on ${count(validation.patients, "patient")}`
                : "None: colours only",
            ]),
            caption:
              "Validation patients set the thresholds, so their figures flatter the model. Judge it by test patients.",
          }}
        />
      </Stack>
      <LossPlot curve={card.curve} />
      <LearningCurve {...model} />
    </Group>
  );
}
