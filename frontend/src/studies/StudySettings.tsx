import { ColorSwatch, Table, Text } from "@mantine/core";

import { api } from "../api/client";
import { refresh } from "../api/queryClient";
import { FormButton } from "../shared/Form";
import { Section } from "../shared/Section";
import { StudyPage } from "./InStudy";
import { Members } from "./Members";
import { ProtocolInput } from "./ProtocolInput";
import { ReviewRules } from "./ReviewRules";
import { CLASSES, inStudy, useStudy } from "./studies";

export function StudySettings() {
  const study = useStudy();
  const { protocol } = study;
  const revise = (
    <FormButton
      title="Revise the protocol"
      submitLabel="Save as a new version"
      button={{ variant: "default" }}
      onSubmit={async ({ text }) => {
        await api.PUT("/api/studies/{study_id}/protocol", {
          ...inStudy(study),
          body: { protocol_source: text("protocol") },
        });
        await refresh("studies");
      }}
    >
      <ProtocolInput initial={protocol.source} />
    </FormButton>
  );
  return (
    <StudyPage title="Settings">
      <Members />
      <ReviewRules />
      <Section title={`Protocol: ${protocol.name}`} actions={revise}>
        <Text size="sm" c="gray.7" mb="xs">
          Version {protocol.version} · {protocol.detector} · stains: {protocol.stains.join(", ")}
        </Text>
        <Table
          data={{
            head: ["", "Label", "Class", "Definition"],
            body: protocol.labels.map((label) => [
              <ColorSwatch color={label.colour} size={16} />,
              label.name,
              CLASSES[label.tissue_class],
              label.definition,
            ]),
          }}
        />
      </Section>
    </StudyPage>
  );
}
