import { createTheme, darken, type CSSVariablesResolver } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 8,
  defaultRadius: "sm",
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } }, styles: { title: { fontWeight: 600 } } },
    Pagination: {
      defaultProps: { getControlProps: (control: string) => ({ "aria-label": `To the ${control} page` }) },
    },
    Table: { styles: { caption: { color: "var(--mantine-color-gray-7)", textAlign: "left", fontSize: 12 } } },
  },
});

/** Mantine's dimmed text, and that on a tinted badge or alert, falls short of a contrast of 4.5. */
export const darkerText: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": colors.gray[7],
    ...Object.fromEntries(
      Object.entries(colors).map(([name, shades]) => [`--mantine-color-${name}-light-color`, darken(shades[9], 0.3)]),
    ),
  },
  dark: {},
});
