import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";

import "./shell/print.css";
import { createTheme, MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";

import { queryClient } from "./api/queryClient";
import { Screens } from "./shell/Screens";

// The content security policy allows only inline styles that carry this. Dialogs read it from the global.
const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";
Object.assign(window, { __webpack_nonce__: nonce });

const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 8,
  defaultRadius: "sm",
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Table: { styles: { caption: { color: "var(--mantine-color-gray-7)", textAlign: "left", fontSize: 12 } } },
  },
});

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} getStyleNonce={() => nonce}>
    <Notifications position="bottom-center" />
    <QueryClientProvider client={queryClient}>
      <BrowserRouter>
        <Screens />
      </BrowserRouter>
    </QueryClientProvider>
  </MantineProvider>,
);
