import { Button, Group, Kbd, Paper, SimpleGrid, Stack, Text } from "@mantine/core";
import { getHotkeyHandler, type HotkeyItem } from "@mantine/hooks";
import type { ReactNode } from "react";

const COLUMNS = 5;
const FEWEST_COLUMNS = 3;
const KEY_BAR_HEIGHT = 44;
const A_PAGE = 2 * COLUMNS;

export interface GalleryAction<Item> {
  key: string;
  label: string;
  isOpen?: (item: Item) => boolean;
  run: (item: Item) => void;
}

interface Props<Item> {
  items: Item[];
  at: number;
  onMove: (at: number) => void;
  actions: GalleryAction<Item>[];
  /** Actions on no one item. */
  forAll?: { key: string; label: string; run: () => void }[];
  empty?: string;
  children: (item: Item) => ReactNode;
}

const focus = (element: HTMLElement | null) => element?.focus({ preventScroll: true });
const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** Crops to go through by keyboard: the arrows move, and each action has a key. */
export function Gallery<Item>({ items, at, onMove, actions, forAll = [], empty, children }: Props<Item>) {
  const current = items[at];
  const first = at - (at % A_PAGE);
  const move = (by: number) => () => onMove(Math.max(0, Math.min(items.length - 1, at + by)));
  const isOpen = (action: GalleryAction<Item>) => current !== undefined && (action.isOpen?.(current) ?? true);
  const run = (action: GalleryAction<Item>) => () => current !== undefined && isOpen(action) && action.run(current);
  const steps = {
    ArrowRight: 1,
    ArrowLeft: -1,
    ArrowDown: COLUMNS,
    ArrowUp: -COLUMNS,
    PageDown: A_PAGE,
    PageUp: -A_PAGE,
  };
  const keys = [
    ...Object.entries(steps).map(([key, by]): HotkeyItem => [key, move(by)]),
    ...actions.map((action): HotkeyItem => [action.key, run(action)]),
    ...forAll.map((action): HotkeyItem => [action.key, action.run]),
  ];
  return (
    <Stack gap="xs">
      <SimpleGrid
        cols={Math.min(COLUMNS, Math.max(FEWEST_COLUMNS, items.length))}
        spacing="xs"
        role="listbox"
        aria-label="Gallery"
        tabIndex={0}
        data-autofocus
        ref={focus}
        onKeyDown={getHotkeyHandler(keys)}
        style={{ outline: "none" }}
      >
        {items.slice(first, first + A_PAGE).map((item, index) => (
          <Paper
            key={first + index}
            role="option"
            aria-selected={first + index === at}
            ref={first + index === at && at > 0 ? bringIntoView : undefined}
            style={{ scrollMarginBottom: KEY_BAR_HEIGHT }}
            p={3}
            bd={`3px solid ${first + index === at ? "indigo.8" : "transparent"}`}
            onClick={() => onMove(first + index)}
          >
            {children(item)}
          </Paper>
        ))}
      </SimpleGrid>
      {items.length === 0 && <Text size="sm">{empty}</Text>}
      <Group gap="xs" pos="sticky" bottom={0} py={4} bg="white" onMouseDown={(event) => event.preventDefault()}>
        {actions.map((action) => (
          <Button
            key={action.key}
            size="xs"
            variant="default"
            disabled={!isOpen(action)}
            rightSection={<Kbd size="xs">{action.key}</Kbd>}
            onClick={run(action)}
          >
            {action.label}
          </Button>
        ))}
        <Text size="sm" ml="auto">
          {Math.min(at + 1, items.length)} of {items.length}
        </Text>
        <Button size="xs" variant="default" disabled={first === 0} onClick={move(-A_PAGE)}>
          Previous page
        </Button>
        <Button size="xs" variant="default" disabled={first + A_PAGE >= items.length} onClick={move(A_PAGE)}>
          Next page
        </Button>
      </Group>
      {forAll.length > 0 && (
        <Group gap="xs" onMouseDown={(event) => event.preventDefault()}>
          {forAll.map(({ key, label, run }) => (
            <Button key={key} size="xs" variant="light" rightSection={<Kbd size="xs">{key}</Kbd>} onClick={run}>
              {label}
            </Button>
          ))}
        </Group>
      )}
    </Stack>
  );
}
