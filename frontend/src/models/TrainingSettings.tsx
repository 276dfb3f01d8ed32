import { Checkbox, NativeSelect, NumberInput, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import type { Fields } from "../shared/Form";
import { CLASSES, useStudy } from "../studies/studies";
import type { Schema } from "../api/client";
import { isSegmenter } from "./models";

const SAMPLED = Object.entries(CLASSES).filter(([name]) => name !== "excluded");

export function settingsIn({ text, all }: Fields, { protocol }: Schema<"Study">) {
  const common = {
    backbone: text("backbone"),
    minutes: Number(text("minutes")) || undefined,
    seed: Number(text("seed")),
    groups: Object.fromEntries(protocol.labels.map(({ name }, index) => [name, all("groups")[index] ?? ""])),
  };
  if (!isSegmenter(protocol)) return common;
  const ratios = Object.fromEntries(SAMPLED.map(([name]) => [name, Number(text(name)) || 1]));
  return { ...common, ratios, steps: Number(text("steps")), class_a_label: !!text("class_a_label") };
}

export function TrainingSettings() {
  const { protocol } = useStudy();
  return (
    <details>
      <summary>More settings</summary>
      <Stack mt="xs">
        <SimpleGrid cols={3}>
          <NumberInput name="minutes" label="Time limit, in minutes" placeholder="7" min={0.1} />
          <TextInput name="backbone" label="Backbone, from timm" placeholder="The recipe's own" />
          <NumberInput name="seed" label="Seed" placeholder="0" min={0} allowDecimal={false} />
        </SimpleGrid>
        {isSegmenter(protocol) && (
          <>
            <NativeSelect
              name="steps"
              label="Steps"
              data={[
                { value: "2", label: "Two: epithelium, and then the lesion within it" },
                { value: "1", label: "One, for all three classes" },
              ]}
            />
            <Checkbox name="class_a_label" label="Learn each label as a class of its own" />
            <SimpleGrid cols={3}>
              {SAMPLED.map(([name, label]) => (
                <NumberInput
                  key={name}
                  name={name}
                  label={label}
                  description="Times sampled"
                  defaultValue={1}
                  min={1}
                  max={20}
                  allowDecimal={false}
                />
              ))}
            </SimpleGrid>
          </>
        )}
        <Text size="sm">The class of each label, for this model alone:</Text>
        <SimpleGrid cols={3} verticalSpacing={6}>
          {protocol.labels.map(({ name, tissue_class }) => (
            <NativeSelect
              key={name}
              name="groups"
              size="xs"
              label={name}
              defaultValue={tissue_class}
              data={Object.entries(CLASSES).map(([value, label]) => ({ value, label }))}
            />
          ))}
        </SimpleGrid>
      </Stack>
    </details>
  );
}
