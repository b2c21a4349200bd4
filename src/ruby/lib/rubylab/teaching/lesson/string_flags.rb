# frozen_string_literal: true

module Rubylab
  module Lesson
    # Which bits of a String's flags mean what, in CRuby 3.4 and 4.0.
    module StringFlags
      FROZEN = 11
      SHARED = 12
      NOT_EMBEDDED = 13
      CODERANGE = (20..21) #: Range[Integer]
      ENCODING = (22..28) #: Range[Integer]
    end
  end
end
