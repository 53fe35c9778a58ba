import { serve } from "./server";

serve(__dirname);
