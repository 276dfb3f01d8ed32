import { Group, Modal, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schema } from "../api/client";
import { ResultBadges } from "../shared/CallBadge";
import { area } from "../shared/format";
import { Gallery, type GalleryAction } from "../shared/Gallery";
import { Loaded } from "../shared/Loaded";
import { RegionCrop, viewOfRegion } from "../shared/RegionCrop";
import { useStudy } from "../studies/studies";
import { useFindings, VerdictBadge, type Finding } from "./findings";
import { CONCLUSIONS, signOff, type Conclusion } from "./SignOff";

interface Props {
  slide: Schema<"Slide">;
  result: Schema<"Result">;
  first: number;
  onSignedOff: () => void;
}

function SlideFindings({ slide, result, first, onSignedOff }: Props) {
  const study = useStudy();
  const { query, decide } = useFindings(result);
  const [at, setAt] = useState(first);
  const signing = useMutation({
    scope: { id: "verdicts" },
    mutationFn: (conclusion: Conclusion) => signOff(result, conclusion),
    onSuccess: onSignedOff,
  });
  const verdict = (
    key: string,
    label: string,
    said: Finding["verdict"],
    asOutline = false,
  ): GalleryAction<Finding> => ({
    key,
    label,
    isOpen: (finding) => (said ? !(asOutline && slide.is_test) : !!finding.verdict),
    run(finding) {
      decide(finding, said, asOutline);
      if (said) setAt(Math.min(at + 1, (query.data?.length ?? 1) - 1));
    },
  });
  const actions = [
    verdict("C", "Confirm", "confirmed"),
    verdict("D", "Dismiss", "dismissed"),
    verdict("O", "Confirm, and make an outline", "confirmed", true),
    verdict("Backspace", "Undo", ""),
    {
      key: "Enter",
      label: "Open in the viewer",
      run: (finding: Finding) => void open(viewOfRegion(study.id, slide.id, finding, slide.mpp)),
    },
  ];
  const conclusions = Object.entries(CONCLUSIONS).map(([conclusion, { label }], index) => ({
    key: `${index + 1}`,
    label: `Sign off: ${label.toLowerCase()}`,
    run: () => signing.isPending || signing.mutate(conclusion as Conclusion),
  }));
  return (
    <Loaded query={query}>
      {(findings) => (
        <Gallery
          items={findings}
          at={at}
          onMove={setAt}
          actions={actions}
          forAll={result.sign_off ? [] : conclusions}
          empty="The model found nothing on this slide."
        >
          {(finding) => (
            <>
              <RegionCrop slideId={slide.id} mpp={slide.mpp} region={finding} label={`Finding ${finding.rank}`} />
              <Group gap={4} justify="space-between" h={22} wrap="nowrap">
                <Text size="xs">
                  <b>{finding.score.toFixed(2)}</b> · {area(finding.area_um2)}
                </Text>
                <VerdictBadge {...finding} />
              </Group>
            </>
          )}
        </Gallery>
      )}
    </Loaded>
  );
}

/** One slide's findings, to decide on by key. Signing it off leads to the next slide. */
export function Triage({ onClose, ...props }: Props & { onClose: () => void }) {
  const { slide, result } = props;
  const title = (
    <Group gap="sm">
      <Text fw={600}>{slide.name}</Text>
      <ResultBadges result={result} />
      <Text size="sm">{result.remark}</Text>
    </Group>
  );
  return (
    <Modal opened onClose={onClose} size={1240} yOffset={12} title={title}>
      <SlideFindings key={result.id} {...props} />
    </Modal>
  );
}
