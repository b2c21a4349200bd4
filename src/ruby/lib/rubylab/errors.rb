# frozen_string_literal: true

module Rubylab
  # A fault that the user can mend: in the study, a file, or the set-up. The message is all that is shown.
  class Error < StandardError; end
end
