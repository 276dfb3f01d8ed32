import { Badge, Button, Group, NativeSelect, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Link, useLocation, useNavigate } from "react-router";

import type { Schema } from "../api/client";
import { useStudy } from "../studies/studies";
import { Keys } from "./Keys";
import { SlideDetails } from "./SlideDetails";
import { useKeys } from "./useKeys";

export function ViewerHeader({ placed: { slide, case_slides, previous, next } }: { placed: Schema<"PlacedSlide"> }) {
  const list = `/studies/${useStudy().id}/slides`;
  const { state } = useLocation();
  const navigate = useNavigate();
  const open = (id: number | null) => () => void (id && id !== slide.id && navigate(`${list}/${id}`, { state }));
  const inCase = (step: number) =>
    case_slides.at((case_slides.findIndex(({ id }) => id === slide.id) + step) % case_slides.length)?.id ?? null;
  useKeys([
    ["C", open(inCase(1))],
    ["shift+C", open(inCase(-1))],
    ["BracketLeft", open(previous), { usePhysicalKeys: true }],
    ["BracketRight", open(next), { usePhysicalKeys: true }],
  ]);
  useDocumentTitle(`${slide.name} · Lamina`);
  const facts = [
    slide.center,
    slide.patient_number && `patient ${slide.patient_number}`,
    slide.file_name,
    slide.stain,
    slide.diagnosis,
    slide.mpp && `${Number(slide.mpp.toPrecision(3))} µm/px`,
  ];
  return (
    <Group component="header" px="xs" gap="sm" wrap="nowrap">
      <Button
        size="xs"
        variant="subtle"
        component={Link}
        to={state?.from ? list.replace(/slides$/, state.from) : `${list}?${state?.listQuery ?? ""}`}
      >
        ← {state?.from ? "Worklist" : "Slides"}
      </Button>
      <Title order={1} size="h5" textWrap="nowrap">
        {slide.name}
      </Title>
      {slide.is_test && <Badge color="gray">Test patient</Badge>}
      <Text size="sm" c="gray.7" truncate flex={1}>
        {facts.filter(Boolean).join(" · ")}
      </Text>
      {case_slides.length > 1 && (
        <NativeSelect
          size="xs"
          aria-label="Slides of this case"
          value={slide.id}
          onChange={(event) => open(Number(event.target.value))()}
          data={case_slides.map(({ id, stain }, index) => ({
            value: `${id}`,
            label: `Slide ${index + 1} of ${case_slides.length} in the case · ${stain || "H&E"}`,
          }))}
        />
      )}
      <SlideDetails slide={slide} />
      <Keys />
      <Button.Group>
        <Button size="xs" variant="default" disabled={!previous} onClick={open(previous)}>
          Previous slide
        </Button>
        <Button size="xs" variant="default" disabled={!next} onClick={open(next)}>
          Next slide
        </Button>
      </Button.Group>
    </Group>
  );
}
