import { Anchor, Badge, Group, Table, Text } from "@mantine/core";
import { Link } from "react-router";
import { useStudy } from "../studies/studies";
import { figure, interval, isExploratory, testOf, usePromotions, useStory, type Center, type Model } from "./models";

function Cell({ model, center, isActive }: { model: Model; center: Center; isActive: boolean }) {
  const { patches, slides, classes } = testOf(model, center)?.performance ?? {};
  return (
    <>
      <Group gap={6}>
        <Text size="sm" fw={patches ? 600 : undefined} c={patches ? undefined : "gray.7"}>
          {patches ? `${classes ? "Cell" : "Patch"} AUC ${figure(patches.auc)}` : "Not tested"}
        </Text>
        <Text size="xs" c="gray.7">
          {interval(patches?.auc ?? null)}
        </Text>
        {isActive && <Badge color="teal">Active</Badge>}
        {model.fits[center.slug] !== "labels" && (
          <Badge color="gray">{model.fits[center.slug] ? "Colours only" : "Not calibrated"}</Badge>
        )}
      </Group>
      {patches && slides && (
        <>
          <Text size="xs">
            {classes
              ? `Accuracy: ${["lesion", "other epithelium", "non-epithelium"].map((name, at) => `${name} ${classes.accuracies[at]?.toFixed(2) ?? "–"}`).join(", ")}`
              : `Patches: accuracy ${figure(patches.accuracy)}, precision ${figure(patches.precision)}, recall ${figure(patches.recall)}`}
          </Text>
          <Text size="xs">
            {slides.confusion
              ? `Slides: found ${slides.confusion.true_positives} of ${slides.positives} positive, cleared ${slides.confusion.true_negatives} of ${slides.negatives} negative`
              : "Slides: no calls"}
          </Text>
        </>
      )}
    </>
  );
}

/** Each model on each center's test patients. */
export function Comparison({ models }: { models: Model[] }) {
  const { id, centers } = useStudy();
  const { activeAt } = usePromotions();
  const story = useStory();
  const name = (model: Model) => (
    <>
      <Group gap={6}>
        <Anchor component={Link} to={`/studies/${id}/models/${model.id}`} fw={600}>
          Model {model.id}
        </Anchor>
        {isExploratory(model) && <Badge color="orange">Exploratory</Badge>}
        {model.learnt_from_withdrawn && <Badge color="orange">Slides withdrawn</Badge>}
        {model.confined_to.length > 0 && <Badge color="orange">Only for {model.confined_to.join(", ")}</Badge>}
        {model.is_discarded && <Badge color="gray">Discarded</Badge>}
      </Group>
      <Text size="xs">{story(model)}</Text>
    </>
  );
  return (
    <Table.ScrollContainer minWidth={260 + 330 * centers.length} type="native">
      <Table
        aria-label="Models by center"
        data={{
          head: ["", ...centers.map((center) => center.name)],
          body: models.map((model) => [
            name(model),
            ...centers.map((center) => <Cell model={model} center={center} isActive={activeAt(center) === model.id} />),
          ]),
          caption: "On test patients, with 95% intervals. An AUC of 1 is perfect, and 0.5 is chance.",
        }}
      />
    </Table.ScrollContainer>
  );
}
