import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { count } from "../shared/format";
import { CLASSES, inStudy, useStudy } from "../studies/studies";

export type Model = Schema<"TrainedModel">;
export type Center = Schema<"Center">;

export const about = ({ id }: { id: number }) => ({ params: { path: { model_id: id } } });
export const testOf = (model: Model, center: Center) => model.evaluations.find((each) => each.center.id === center.id);
export const isExploratory = ({ card }: Model) => (card.centers[card.last_center] ?? card.reference).is_exploratory;

export function useModels() {
  const study = useStudy();
  return useQuery({
    queryKey: ["models", study.id],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/models", inStudy(study))),
  });
}

export function usePromotions() {
  const study = useStudy();
  const { data: promotions = [] } = useQuery({
    queryKey: ["models", study.id, "promotions"],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/models/promotions", inStudy(study))),
  });
  const activeAt = ({ id }: Center) =>
    promotions.find(({ center, rolled_back_at }) => center === id && !rolled_back_at)?.model;
  return { promotions, activeAt };
}

/** Runs a call that starts a job or changes a model. */
export function useAction() {
  return useMutation({
    mutationFn: (call: () => Promise<unknown>) => call(),
    onSuccess: () => refresh("jobs", "models", "onboarding"),
  });
}

/** How a model came about, in a line. */
export function useStory() {
  const { centers } = useStudy();
  const named = (slug: string) => centers.find((center) => center.slug === slug)?.name ?? slug;
  return ({ origin, parent, card, fits }: Model) =>
    ({
      trained: `Trained on ${Object.keys(fits).map(named).join(", ")}`,
      calibrated: `Model ${parent}, calibrated for ${named(card.last_center)}`,
      adapted: `Model ${parent}, adapted to the colours of ${named(card.last_center)}`,
      fine_tuned: `Model ${parent}, fine-tuned on ${count(card.hard_negatives, "hard negative")}`,
      imported: "Imported from a file",
    })[origin];
}

export const isSegmenter = ({ detector }: { detector: string }) => detector === "two-step-segmenter";

/** What sets a training apart, in a line. */
export function variantOf({ recipe, backbone, steps, class_a_label, ratios, groups }: Record<string, unknown>) {
  const named = (of: unknown) => CLASSES[of as keyof typeof CLASSES].toLowerCase();
  return [
    `${recipe} recipe`,
    backbone,
    steps === 1 && "one step",
    class_a_label && "a class for each label",
    ...Object.entries(ratios ?? {}).map(([of, times]) => `${named(of)} ×${times}`),
    ...Object.entries(groups ?? {}).map(([label, to]) => `${label}: ${named(to)}`),
  ]
    .filter(Boolean)
    .join(", ");
}

export function settingsOf({ recipe, card: { settings, groups } }: Model) {
  const { backbone } = (settings.lesion ?? settings) as { backbone: string };
  const [steps, class_a_label] = [settings.epithelium === null ? 1 : 2, Object.keys(settings.labels ?? {}).length];
  return variantOf({ recipe, backbone, steps, class_a_label, ratios: settings.ratios, groups });
}

export const figure = (rate: Schema<"Rate"> | null) => rate?.value.toFixed(2) ?? "–";
export const interval = (rate: Schema<"Rate"> | null) =>
  rate?.interval ? `(${rate.interval.map((end) => end.toFixed(2)).join("–")})` : "";
