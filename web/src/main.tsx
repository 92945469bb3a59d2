import { render } from "preact";
import { App } from "./app/App";
import { applySavedTheme } from "./app/ThemeButton";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/feedback.css";
import "./styles/table.css";
import "./styles/map.css";
import "./styles/hint.css";
import "./styles/origin.css";
import "./styles/traffic.css";
import "./styles/touch.css";

applySavedTheme();
render(<App />, document.body);
