import { Group, Stack, Table, Text } from "@mantine/core";
import type { Schema } from "../api/client";
import { Plot } from "../shared/Plot";
import { testOf, type Center, type Model } from "./models";

type Performance = Schema<"Performance">;

/** A model's test, or a cross-validation's folds, whose figures are averaged. */
export interface Compared {
  name: string;
  about: string;
  performances: Performance[];
}

export function rowOfModel(model: Model, about: string, center?: Center): Compared {
  const performance = center ? testOf(model, center)?.performance : model.overall;
  return { name: `Model ${model.id}`, about, performances: performance ? [performance] : [] };
}

const FIGURES: Record<string, (performance: Performance) => number | null | undefined> = {
  "Lesion accuracy": ({ classes }) => classes?.accuracies[0],
  "Other epithelium": ({ classes }) => classes?.accuracies[1],
  "Non-epithelium": ({ classes }) => classes?.accuracies[2],
  "Mean accuracy": ({ classes }) => classes?.mean_accuracy,
  Dice: ({ dice }) => dice,
  "Slide AUC": ({ slides }) => slides.auc?.value,
  "AUC by risk score": ({ ratio_auc }) => ratio_auc,
  "FROC score": ({ froc }) => froc?.score,
  "FROC area": ({ froc }) => froc?.area,
  "Lesions found": ({ froc }) => froc?.sensitivity,
  "False positives a slide": ({ froc }) => froc?.false_positives,
};

function mean(values: (number | null | undefined)[]) {
  const known = values.filter((value) => typeof value === "number");
  return known.length ? known.reduce((sum, value) => sum + value) / known.length : undefined;
}

/** Level past its last point. */
function heightAt(x: number, curve: number[][]) {
  const index = curve.findLastIndex(([left = 0]) => left <= x);
  const [[left = 0, low = 0] = [], [right = 0, high = 0] = [Infinity, 0]] = curve.slice(Math.max(0, index));
  return low + ((x - left) / (right - left)) * (high - low);
}

function meanCurve(curves: (number[][] | undefined)[], widest: number) {
  const known = curves.filter((curve): curve is number[][] => !!curve?.length);
  const across = Array.from({ length: known.length && 129 }, (_, step) => (step / 128) * widest);
  return across.map((x) => [x, mean(known.map((curve) => heightAt(x, curve))) ?? 0]);
}

export function FrocPlot({ rows }: { rows: Compared[] }) {
  const lines = rows.map(({ name, performances }) => ({
    name,
    points: meanCurve(
      performances.map(({ froc }) => froc?.curve),
      8,
    ),
  }));
  return (
    <Plot
      title="FROC"
      x={{ label: "False positives a slide", max: 8 }}
      y={{ label: "Lesions found", max: 1 }}
      lines={lines}
    />
  );
}

export function FiguresTable({ rows }: { rows: Compared[] }) {
  const figures = Object.entries(FIGURES).filter(([, of]) =>
    rows.some((row) => mean(row.performances.map(of)) !== undefined),
  );
  return (
    <Table
      aria-label="Figures"
      verticalSpacing={4}
      data={{
        head: ["", ...figures.map(([name]) => name)],
        body: rows.map(({ name, about, performances }) => [
          <Text size="sm" miw={about ? 260 : undefined}>
            <b>{name}</b>
            {about && (
              <Text size="xs" span display="block">
                {about}
              </Text>
            )}
          </Text>,
          ...figures.map(([, of]) => mean(performances.map(of))?.toFixed(2) ?? "–"),
        ]),
      }}
    />
  );
}

export function SideBySide({ rows, details = [] }: { rows: Compared[]; details?: Compared[] }) {
  const lines = rows.map(({ name, performances }) => ({
    name,
    points: meanCurve(
      performances.map(({ slides }) => slides.roc),
      1,
    ),
  }));
  return (
    <Stack gap="xs">
      <FiguresTable rows={[...rows, ...details]} />
      <Group align="flex-start">
        <Plot
          title="Slide ROC"
          x={{ label: "1 − specificity", max: 1 }}
          y={{ label: "Recall", max: 1 }}
          lines={lines}
        />
        <FrocPlot rows={rows} />
        <Text size="xs" c="gray.7" maw={420}>
          An accuracy is the share of a class's outlined area that was given that class. Dice is the overlap of found
          and outlined lesion. The FROC score is the mean share of lesions found at ¼, ½, 1, 2, 4 and 8 false positives
          a slide, and its area is taken up to 8. Dice and FROC count only slides on which every lesion is marked.
        </Text>
      </Group>
    </Stack>
  );
}
