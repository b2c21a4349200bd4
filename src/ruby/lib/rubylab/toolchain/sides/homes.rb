# frozen_string_literal: true

require "rbconfig"
require_relative "../../support/paths"
require_relative "../cache"
require_relative "../sources/tree"

module Rubylab
  module Toolchain
    # The folders on the user's disk that one side's copies stand for, and the way from a path there to its copy.
    #
    # A copy stands for every checkout of its project that the study knows: its own, the other variants', and the one
    # in which the benchmark or the working folder lies.
    class Homes
      # @rbs @pairs: Array[[String, String]]
      # @rbs @kept: Array[String]
      # @rbs @projects: Array[String]
      # @rbs @pattern: Regexp

      #: (Array[Checkout], Definition::Study) -> void
      def initialize(checkouts, study)
        pairs = checkouts.flat_map { |checkout| folders_for(checkout, study).map { |folder| pair(checkout, folder) } }
        # Longest first, since one checkout may lie in another.
        @pairs = pairs.uniq(&:first).sort_by { |home, _| -home.size }
        installed = checkouts.filter_map(&:working).flat_map { |tree| tree.linked.map { File.join(tree.root, _1) } }
        ours = [Cache.root, Support::Paths::LIB, RbConfig::CONFIG["prefix"].to_s].map { |path| Tree.resolve(path) }
        @kept = (installed + ours).select { |path| folders.any? { |home| Tree.holds?(home, path) } } - folders
        @projects = checkouts.map(&:folder)
        @pattern = pattern
      end

      #: () -> Array[String]
      def folders = @pairs.map(&:first)

      # Whether a file is the project's own on the user's disk, as against an installed gem or our cache in that folder.
      #: (String) -> bool
      def hold?(path) = !copy_of(path).nil?

      # Whether a gem's or an application's own folder is this one, or lies in it.
      #: (String) -> bool
      def holds_a_project?(folder) = @projects.any? { |project| Tree.holds?(copy_of(folder) || folder, project) }

      #: (String) -> String?
      def copy_of(path)
        home, copy = @pairs.find { |folder, _| Tree.holds?(folder, path) }
        return unless home && copy
        return if @kept.any? { |folder| Tree.holds?(folder, path) && !Tree.holds?(folder, home) }

        copy + path.byteslice(home.bytesize..).to_s
      end

      # Leads every path in the text to the copy.
      #: (String) -> String
      def relocate(text)
        copies = @pairs.to_h { |home, copy| [home.b, copy.b] }
        text.b.gsub(@pattern, copies).force_encoding(text.encoding)
      end

      private

      # The user may have named a folder through a link, and may write it so elsewhere too.
      #: (Checkout, Definition::Study) -> Array[String]
      def folders_for(checkout, study)
        is_app = checkout.request.option == :app
        requests = study.variants.filter_map { |variant| is_app ? variant.app_checkout : variant.gem_checkout }
        others = requests.map { |request| File.expand_path(request.origin) }
        unless is_app
          others += [study.file, Dir.pwd].compact.flat_map { |path| above(path) }
          others.select! { |folder| same_gem?(folder, checkout) }
        end
        own = checkout.working ? [File.expand_path(checkout.request.origin)] : [] #: Array[String]
        (own + others).select { |folder| File.directory?(folder) }.flat_map { |folder| [File.realpath(folder), folder] }
      end

      #: (String) -> Array[String]
      def above(path) = (0...path.count("/")).map { |levels| File.dirname(path, levels) }

      #: (String, Checkout) -> bool
      def same_gem?(folder, checkout)
        Dir.glob("*.gemspec", base: checkout.folder).any? { |name| File.file?(File.join(folder, name)) }
      end

      # The whole repository where the project lies at the same place in it, and otherwise the project's folder.
      #: (Checkout, String) -> [String, String]
      def pair(checkout, folder)
        below = checkout.folder.delete_prefix(checkout.root)
        top = folder.delete_suffix(below)
        is_alike = folder.end_with?(below) && File.realpath(top) + below == File.realpath(folder)
        is_alike ? [top, checkout.root] : [folder, checkout.folder]
      end

      # A home by itself or after a flag such as -I, and not the end of a longer path or of a URL's host.
      #: () -> Regexp
      def pattern
        choices = folders.map do |home|
          kept = @kept.select { |folder| Tree.holds?(home, folder) }
          exceptions = kept.map { |folder| "(?!#{Regexp.escape(folder.delete_prefix(home).b)}(?![\\w.-]))" }
          Regexp.escape(home.b) + exceptions.join
        end
        source = "(?:(?<![\\w.})])(?<![^:/]/)|(?<=-I|-r|-C))(?:#{choices.push("(?!)").join("|")})(?![\\w.-])"
        Regexp.new(source.b, Regexp::NOENCODING)
      end
    end
  end
end
